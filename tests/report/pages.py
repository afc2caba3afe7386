"""A page of HTML as a tree that a test can ask about."""

from html.parser import HTMLParser
from xml.etree.ElementTree import Element, TreeBuilder

VOID = ("meta", "input")


class Node(Element):
    def having(self, name):
        return [each for each in self.iter() if name in (each.get("class") or "").split()]

    def one(self, *names):
        """The first element that has the last class, inside ones that have the others."""
        found = [self]
        for name in names:
            found = [inner for outer in found for inner in outer.having(name)]
        return found[0]

    @property
    def words(self):
        return " ".join("".join(self.itertext()).split())


def parsed(page):
    builder, parser = TreeBuilder(Node), HTMLParser()

    def start(tag, attributes):
        builder.start(tag, dict(attributes))
        if tag in VOID:
            builder.end(tag)

    parser.handle_starttag, parser.handle_endtag, parser.handle_data = start, builder.end, builder.data
    parser.feed(f"<page>{page}</page>")
    return builder.close()


def elements(page):
    return [(each.tag, each.attrib) for each in parsed(page).iter()]
