"""pyte, completed with the parts of xterm that ncurses uses."""
import base64
import codecs
import re
from typing import NamedTuple

import pyte

APPLICATION_CURSOR_KEYS, SGR_MOUSE, ALTERNATE_SCREEN, BRACKETED_PASTE = 1, 1006, 1049, 2004
MOUSE_MODES = (1000, 1002, 1003)
STYLES = {1: {"bold": True}, 2: {"dim": True}, 3: {"italic": True}, 4: {"underline": True},
          7: {"reverse": True}, 22: {"bold": False, "dim": False}, 23: {"italic": False},
          24: {"underline": False}, 27: {"reverse": False}, 39: {"fg": None}, 49: {"bg": None}}
for index in range(8):
    STYLES.update({30 + index: {"fg": index}, 90 + index: {"fg": 8 + index},
                   40 + index: {"bg": index}, 100 + index: {"bg": 8 + index}})


class Cell(NamedTuple):
    """A colour is None (the terminal's own), a palette index, or (red, green, blue)."""
    data: str = " "
    fg: object = None
    bg: object = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: bool = False
    reverse: bool = False


class Screen(pyte.Screen):
    default_char = Cell()

    def __init__(self, columns, lines):
        super().__init__(columns, lines)
        self.last_drawn = " "
        self.main_screen = None

    def rows(self):
        """Every cell. The one after a wide character has no text."""
        return [[self.buffer[y][x] for x in range(self.columns)] for y in range(self.lines)]

    def has_mode(self, private_mode):
        return private_mode << 5 in self.mode

    def reset(self):
        super().reset()
        self.cursor.attrs = self.default_char

    def draw(self, data):
        super().draw(data)
        self.last_drawn = data[-1]

    def repeat(self, count=1):
        self.draw(self.last_drawn * (count or 1))

    def back_tab(self, count=1):
        self.cursor.x = max(0, ((self.cursor.x + 7) // 8 - (count or 1)) * 8)

    def region(self):
        return self.margins or (0, self.lines - 1)

    def shift_lines(self, top, down):
        """Move the lines from top to the bottom margin. New ones take the background colour."""
        bottom = self.region()[1]
        old = {y: self.buffer.pop(y) for y in range(top, bottom + 1) if y in self.buffer}
        for y in range(top, bottom + 1):
            if y - down in old:
                self.buffer[y] = old[y - down]
            elif not top <= y - down <= bottom:
                self.blank(y, range(self.columns))

    def scroll_up(self, count=1):
        self.shift_lines(self.region()[0], -(count or 1))

    def scroll_down(self, count=1):
        self.shift_lines(self.region()[0], count or 1)

    def insert_lines(self, count=1):
        self.shift_lines(self.cursor.y, count or 1)
        self.carriage_return()

    def delete_lines(self, count=1):
        self.shift_lines(self.cursor.y, -(count or 1))
        self.carriage_return()

    def blank(self, y, columns):
        self.buffer[y].update(dict.fromkeys(columns, Cell(bg=self.cursor.attrs.bg)))

    def erase_characters(self, count=1):
        self.blank(self.cursor.y, range(self.cursor.x, min(self.cursor.x + (count or 1), self.columns)))

    def erase_in_line(self, how=0, private=False):
        spans = (range(self.cursor.x, self.columns), range(self.cursor.x + 1), range(self.columns))
        self.blank(self.cursor.y, spans[how])

    def erase_in_display(self, how=0, private=False):
        if how == 3:  # only the scrollback
            return
        for y in (range(self.cursor.y + 1, self.lines), range(self.cursor.y), range(self.lines))[how]:
            self.blank(y, range(self.columns))
        self.erase_in_line(how)

    def select_graphic_rendition(self, *codes, private=False):
        codes, style = iter(codes), self.cursor.attrs
        for code in codes:
            if code == 0:
                style = self.default_char
            elif code in (38, 48):
                colour = next(codes) if next(codes) == 5 else (next(codes), next(codes), next(codes))
                style = style._replace(**{"fg" if code == 38 else "bg": colour})
            else:
                style = style._replace(**STYLES.get(code, {}))
        self.cursor.attrs = style

    def set_mode(self, *modes, private=False):
        if private and ALTERNATE_SCREEN in modes and not self.main_screen:
            self.main_screen = dict(self.buffer), self.cursor.x, self.cursor.y
            self.buffer.clear()
        super().set_mode(*modes, private=private)

    def reset_mode(self, *modes, private=False):
        if private and ALTERNATE_SCREEN in modes and self.main_screen:
            lines, self.cursor.x, self.cursor.y = self.main_screen
            self.main_screen = None
            self.buffer.clear()
            self.buffer.update(lines)
            self.ensure_vbounds()
        super().reset_mode(*modes, private=private)


class Stream(pyte.Stream):
    csi = dict(pyte.Stream.csi, b="repeat", S="scroll_up", T="scroll_down", Z="back_tab")

    def __init__(self, screen):
        super().__init__(screen)
        self.use_utf8 = False  # or pyte would ignore the switch to line-drawing characters
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def feed(self, data):
        super().feed(self.decoder.decode(data))


def copied_texts(output):
    """What the bytes put on the clipboard with OSC 52, oldest first."""
    payloads = re.findall(rb"\x1b\]52;\w*;([\w+/=]*)(?:\x07|\x1b\\)", output)
    return [base64.b64decode(payload).decode() for payload in payloads]
