"""The site's doors: provisioning, push and status."""
