"""Take properties out of an XMP packet."""

import re

JPEG_HEADER = b"http://ns.adobe.com/xap/1.0/\0"
PNG_KEYWORD = b"XML:com.adobe.xmp"


def without(packet: bytes, names: bytes) -> bytes:
    """`names` is a regular expression for the properties' names after the colon.

    The packet keeps its length, so that no offset in the file around it changes: its padding grows.
    """
    name = rb"[\w.-]{1,64}:(?:%s)" % names
    as_element = rb"<(%s)(?:\s[^<>]*?)?(?:/>|>.*?(?:</\1\s*>|\Z))" % name
    as_attribute = rb"""\s%s\s*=\s*(?:"[^"<]*"|'[^'<]*')""" % name
    rest = re.sub(as_element + b"|" + as_attribute, b"", packet, flags=re.DOTALL)
    trailer = rest.rfind(b"<?xpacket end")
    end = trailer if trailer >= 0 else len(rest.rstrip(b"\0"))
    return rest[:end] + b" " * (len(packet) - len(rest)) + rest[end:]
