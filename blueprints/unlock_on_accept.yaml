blueprint:
  name: Unlock on a fresh Macegate accept
  description: >-
    Unlocks once for each accept of a Macegate door, and only while the accept is fresh.
    Home Assistant cannot check the door's signature, so this trusts the broker to let nobody
    else publish that door's decisions, and it needs the two clocks to agree.
    The way out must never depend on it.
  domain: automation
  homeassistant:
    min_version: 2025.10.0
  input:
    decision:
      name: Door
      description: The door's Decision entity.
      selector:
        entity:
          filter:
            integration: mqtt
            domain: event
    locks:
      name: Locks
      description: What to unlock. Locking again is up to the lock.
      default: []
      selector:
        entity:
          multiple: true
          filter:
            domain: lock
    also:
      name: Other actions
      description: >-
        Run after unlocking, such as pulsing a switch. The visitor's name is
        `trigger.to_state.attributes.person`.
      default: []
      selector:
        action:
    slack:
      name: Clock slack
      description: How far the door's clock may be from Home Assistant's.
      default: 1
      selector:
        number:
          min: 0
          max: 5
          step: 0.5
          unit_of_measurement: s

# Not queued: a run that waited for another would unlock late.
mode: parallel

variables:
  slack: !input slack

triggers:
  # After a restart or an outage the entity returns with its last event, which is no new one.
  - trigger: state
    entity_id: !input decision
    not_from: unavailable
    not_to: [unavailable, unknown]

conditions:
  - alias: It is an accept
    condition: template
    value_template: >-
      {{ trigger.from_state is not none and trigger.to_state is not none
         and trigger.to_state.attributes.event_type == 'accept' }}
  - alias: It is newer than the decision before it, and so no copy
    condition: template
    value_template: >-
      {{ as_timestamp(trigger.to_state.attributes.time)
         > as_timestamp(trigger.from_state.attributes.get('time'), 0) }}
  - alias: It is fresh (if this fails, compare the clocks)
    condition: template
    value_template: >-
      {{ as_timestamp(trigger.to_state.attributes.time) - slack
         <= now().timestamp()
         < as_timestamp(trigger.to_state.attributes.expires_at) + slack }}

actions:
  - action: lock.unlock
    target:
      entity_id: !input locks
  - sequence: !input also
