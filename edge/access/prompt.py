"""What a visitor is asked to do."""

from enum import StrEnum


class Prompt(StrEnum):
    NONE = "none"
    COME_CLOSER = "come_closer"
    TURN_HEAD = "turn_head"
    SHOW_CARD = "show_card"
    CAPTURING = "capturing"
