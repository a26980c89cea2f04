"""What a careless sender makes of a valid message."""

import json
import math

from google.protobuf import json_format

from growtwin.v1 import options_pb2

_FLOATS = (math.nan, math.inf, -math.inf, 1e308, -1e308, 5e-324, -1.0, 0.0, -999.0)
_SECONDS = (0, 1, -3600, 3600, 86_400, 2**31, 7_258_114_800, 253_402_300_800, 2**63 - 1, -(2**63))
_TEXTS = ("", " ", "a/b", "..", "x" * 5000, "\0", "Kasteel-ü", "rule", "__init__/x", "{", "nobody")
_JSON = (None, "NaN", "Infinity", 1e400, -1, "", [], {}, [None], "\ud800", 10**30)
# A field of number 1999 and 100,000 bytes, as a later release might add.
UNKNOWN_FIELD = b"\xfa\x7c\xa0\x8d\x06" + bytes(100_000)


def spoiled(valid, random, with_json=True):
    """Bytes that may or may not still be a valid message."""
    message = type(valid)()
    message.CopyFrom(valid)
    for _ in range(random.choice((0, 1, 1, 1, 2, 3))):
        _spoil_field(message, random)
    payload = message.SerializeToString()
    match random.randrange(16 if with_json else 13):
        case 0:
            return payload[: random.randint(0, len(payload))]
        case 1:
            place = random.randint(0, len(payload))
            return payload[:place] + random.randbytes(1) + payload[place + 1 :]
        case 2:
            return random.choice((b"", b"\0", b"{", b"{}", b'{"a":' * 5000, random.randbytes(40)))
        case 13 | 14 | 15:
            text = json.dumps(_spoiled_json(json_format.MessageToDict(valid), random)).encode()
            return text[: random.choice((None, None, None, random.randint(0, len(text))))]
    return payload


def _spoil_field(message, random):
    if message.DESCRIPTOR.name == "Timestamp":
        message.seconds = random.choice(_SECONDS)
        message.nanos = random.choice((0, 0, 0, -1, 999_999_999))
        return
    if not message.DESCRIPTOR.fields or random.random() < 0.03:
        message.MergeFromString(UNKNOWN_FIELD)
        return
    field = random.choice(message.DESCRIPTOR.fields)
    held = getattr(message, field.name)
    if random.random() < 0.1:
        message.ClearField(field.name)
    elif field.message_type and field.message_type.GetOptions().map_entry:
        key, value = (_value(part, random) for part in field.message_type.fields)
        held[random.choice((key, "air_temp_c"))] = value
    elif field.message_type and field.is_repeated:
        _spoil_field(random.choice(held) if held and random.random() < 0.8 else held.add(), random)
    elif field.message_type:
        _spoil_field(held, random)
    elif field.is_repeated:
        held.extend([_value(field, random)] * random.choice((1, 100)))
    else:
        setattr(message, field.name, _value(field, random))


def _value(field, random):
    """Impossible, or else at the very edge of what the field's rule allows."""
    rule = field.GetOptions().Extensions[options_pb2.rule]
    edges = [getattr(rule, end) for end in ("min", "max") if rule.HasField(end)]
    match field.cpp_type:
        case field.CPPTYPE_DOUBLE | field.CPPTYPE_FLOAT:
            return random.choice((*_FLOATS, *edges * 5))
        case field.CPPTYPE_STRING:
            return random.randbytes(9) if field.type == field.TYPE_BYTES else random.choice(_TEXTS)
        case field.CPPTYPE_BOOL:
            return True
    return random.choice((0, 1, 2, 99, 2**31 - 1, *map(int, edges)))


def _spoiled_json(value, random):
    if isinstance(value, dict) and value and random.random() < 0.9:
        key = random.choice(sorted(value))
        return value | {key: _spoiled_json(value[key], random)}
    return random.choice((value, *_JSON))
