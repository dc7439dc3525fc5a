"""The door's side of MQTT: topics, messages and bundle intake."""
