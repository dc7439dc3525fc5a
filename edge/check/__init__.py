"""``macegate-edge check``: what stands between this machine and a working door.

It can run beside the door and the lock. It writes nothing of theirs, publishes on none of their
topics and drives no pin.
"""
