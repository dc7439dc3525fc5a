"""A real Home Assistant, cut down to MQTT, automations and one lock. Run it with its own Python.

    python hass_runner.py CONFIG_FOLDER

It prints each change of state and each unlock as a line of JSON, takes actions as lines of JSON on
stdin, and shuts down when stdin ends. It can reach nothing but loopback.
"""

import asyncio
import json
import logging
import sys
from pathlib import Path

from homeassistant import bootstrap, config, config_entries, core, core_config, loader, setup
from homeassistant.auth import auth_manager_from_config

LOOPBACK = "127.0.0.1"


def only_loopback(event, arguments):
    if event == "socket.bind" and arguments[1] == ("", 0):
        return  # paho, before it connects
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else LOOPBACK
    elif event == "socket.getaddrinfo":
        host = arguments[0]
    else:
        return
    if host != LOOPBACK:
        raise OSError(f"{host} is beyond loopback")


def tell(**said):
    print(json.dumps(said, default=str), flush=True)


async def add_lock(hass):
    from homeassistant.components import lock

    class Bolt(lock.LockEntity):
        _attr_name, _attr_is_locked, _attr_should_poll = "Bolt", True, False

        async def async_unlock(self, **_):
            tell(unlocked=self.entity_id)

    await hass.data[lock.DATA_COMPONENT].async_add_entities([Bolt()])


async def boot(folder):
    """Home Assistant's own start-up, without the front end, analytics and network discovery."""
    from homeassistant.components.network import util

    util.async_get_source_ip = lambda _: LOOPBACK  # it would ask for a route to the internet
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    settings = await config.async_hass_config_yaml(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, settings)
    assert await bootstrap.async_load_base_functionality(hass)
    await core_config.async_process_ha_core_config(hass, {})
    hass.auth = await auth_manager_from_config(hass, [], [])

    @core.callback
    def changed(event):
        state = event.data["new_state"]
        tell(entity=event.data["entity_id"], state=state and state.as_dict())

    hass.bus.async_listen("state_changed", changed)
    hass.bus.async_listen("greeted", core.callback(lambda event: tell(greeted=event.data)))
    for domain in ("homeassistant", "lock", "automation"):
        assert await setup.async_setup_component(hass, domain, settings), domain
    await add_lock(hass)
    # Automations are listening before any entity returns, which is the harder order for them.
    await hass.async_start()
    await hass.async_block_till_done()
    assert await setup.async_setup_component(hass, "mqtt", settings)
    if not hass.config_entries.async_entries("mqtt"):
        await hass.config_entries.async_add(
            config_entries.ConfigEntry(
                domain="mqtt",
                title="Macegate",
                data=json.loads((folder / "broker.json").read_text()),
                source="user",
                version=2,
                minor_version=1,
                unique_id=None,
                options={},
                discovery_keys={},
                subentries_data=None,
            )
        )
    return hass


async def main(folder):
    hass = await boot(folder)
    tell(started=core.__version__)
    while line := await asyncio.to_thread(sys.stdin.readline):
        await hass.services.async_call(*json.loads(line), blocking=True)
    await hass.async_stop()


if __name__ == "__main__":
    sys.addaudithook(only_loopback)
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s %(message)s")
    asyncio.run(main(Path(sys.argv[1])))
