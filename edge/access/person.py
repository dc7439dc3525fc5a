"""What a door knows of someone, apart from their face."""

from edge.schema import Schema


class Person(Schema):
    id: str
    name: str
