"""Draw a terminal's cells as an image, for the README and for looking at screens."""
import functools
import unicodedata
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans{}.ttf"
FONT_SIZE, WIDTH, HEIGHT, BASELINE, MARGIN = 15, 9, 19, 14, 12
# Shapes are drawn this many times larger and then reduced, which smooths curves and keeps lines sharp.
OVERSAMPLING = 8
CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
# Thickness of a line-drawing character's left, right, upper and lower arm.
ARMS = {"─": "1100", "│": "0011", "┌": "0101", "┐": "1001", "└": "0110", "┘": "1010", "├": "0111",
        "┤": "1011", "┬": "1101", "┴": "1110", "┼": "1111", "╴": "1000", "╶": "0100", "╵": "0010",
        "╷": "0001", "━": "3300", "┃": "0033", "┏": "0303", "┓": "3003", "┗": "0330", "┛": "3030",
        "╸": "3000", "╺": "0300"}
# Which way a round corner's arms point.
CORNERS = {"╭": (1, 1), "╮": (-1, 1), "╯": (-1, -1), "╰": (1, -1)}
# Left, top, right and bottom of a block, in eighths of the cell.
BLOCKS = {"▀": (0, 0, 8, 4), "▔": (0, 0, 8, 1), "▐": (4, 0, 8, 8), "▕": (7, 0, 8, 8),
          "▘": (0, 0, 4, 4),
          **{char: (0, 7 - index, 8, 8) for index, char in enumerate("▁▂▃▄▅▆▇█")},
          **{char: (0, 0, 1 + index, 8) for index, char in enumerate("▏▎▍▌▋▊▉")}}
SHADES = {"░": 64, "▒": 128, "▓": 192}
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


class Palette(NamedTuple):
    foreground: str
    background: str
    ansi: str


DARK = Palette("d4d7de", "15171c", "22252c e5636b 8fc873 e3bd6b 5ea5ee c47fe0 55bcc8 c3c7cf "
                                   "676e7d ff7f87 a9e38c f7d688 82bdff dc9df5 77d7e2 ffffff")
LIGHT = Palette("24272e", "fcfcfa", "24272e c4262e 237a32 96690a 1a5fc8 8f3cb5 0f7985 c9ccd2 "
                                    "70757f e0434b 2f9a41 b8860b 3a7de6 ad5bd2 1a98a6 ffffff")


def rgb(colour, default, palette):
    if colour is None:
        return tuple(bytes.fromhex(default))
    if isinstance(colour, tuple):
        return colour
    if colour < 16:
        return tuple(bytes.fromhex(palette.ansi.split()[colour]))
    if colour < 232:
        return tuple(CUBE_LEVELS[(colour - 16) // step % 6] for step in (36, 6, 1))
    return (8 + 10 * (colour - 232),) * 3


def colours(cell, palette):
    ink, paper = rgb(cell.fg, palette.foreground, palette), rgb(cell.bg, palette.background, palette)
    if cell.dim:
        ink = tuple(round(0.58 * front + 0.42 * back) for front, back in zip(ink, paper))
    return (paper, ink) if cell.reverse else (ink, paper)


def box(left, top, right, bottom):
    """Pixel edges as the corners that ImageDraw wants on the oversampled cell."""
    return [round(edge * OVERSAMPLING) - last
            for edge, last in zip((left, top, right, bottom), (0, 0, 1, 1))]


def draw_arms(draw, char):
    x, y = WIDTH / 2, HEIGHT / 2
    left, right, up, down = (int(thickness) / 2 for thickness in ARMS[char])
    joint = max(left, right, up, down)
    for half, edges in ((left, (0, y - left, x + joint, y + left)),
                        (right, (x - joint, y - right, WIDTH, y + right)),
                        (up, (x - up, 0, x + up, y + joint)),
                        (down, (x - down, y - joint, x + down, HEIGHT))):
        if half:
            draw.rectangle(box(*edges), 255)


def draw_corner(draw, char):
    """One corner of a rounded rectangle whose other three lie outside the cell."""
    edges = [sorted((size / 2 - way / 2, size / 2 + way * 2 * size))
             for size, way in zip((WIDTH, HEIGHT), CORNERS[char])]
    (left, right), (top, bottom) = edges
    draw.rounded_rectangle(box(left, top, right, bottom), WIDTH * OVERSAMPLING // 2, None, 255, OVERSAMPLING)


def draw_block(draw, char):
    sizes = (WIDTH, HEIGHT, WIDTH, HEIGHT)
    draw.rectangle(box(*(eighths * size / 8 for eighths, size in zip(BLOCKS[char], sizes))), 255)


def draw_shade(draw, char):
    draw.rectangle(box(0, 0, WIDTH, HEIGHT), SHADES[char])


def draw_braille(draw, char):
    for bit, (column, row) in enumerate(BRAILLE_DOTS):
        if ord(char) >> bit & 1:
            x, y = (column + 0.5) * WIDTH / 2, (row + 0.5) * HEIGHT / 4
            draw.ellipse(box(x - 1.4, y - 1.4, x + 1.4, y + 1.4), 255)


# A font's own lines and blocks do not fill the cell exactly, and would leave gaps.
SHAPES = {char: painter for chars, painter in (
    (ARMS, draw_arms), (CORNERS, draw_corner), (BLOCKS, draw_block), (SHADES, draw_shade),
    (map(chr, range(0x2800, 0x2900)), draw_braille)) for char in chars}


@functools.cache
def font(style):
    return ImageFont.truetype(FONT.format(style), FONT_SIZE)


@functools.cache
def glyph(text, bold):
    """The mask of a cell's text."""
    if text in SHAPES:
        mask = Image.new("L", (WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING))
        SHAPES[text](ImageDraw.Draw(mask), text)
        return mask.reduce(OVERSAMPLING)
    face = font("Mono-Bold" if bold else "Mono")
    if bytes(face.getmask(text)) == bytes(face.getmask("\U0010fffd")):
        face = font("")  # the proportional face has more symbols
    mask = Image.new("L", (WIDTH * (2 if unicodedata.east_asian_width(text[0]) in "WF" else 1), HEIGHT))
    ImageDraw.Draw(mask).text((mask.width / 2, BASELINE), text, 255, face, anchor="ms")
    return mask


def picture(rows, palette=DARK):
    """An image of Terminal.rows()."""
    size = (len(rows[0]) * WIDTH + 2 * MARGIN, len(rows) * HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, "#" + palette.background)
    cells = [(MARGIN + x * WIDTH, MARGIN + y * HEIGHT, cell, *colours(cell, palette))
             for y, row in enumerate(rows) for x, cell in enumerate(row)]
    for x, y, _, _, paper in cells:
        image.paste(paper, (x, y, x + WIDTH, y + HEIGHT))
    for x, y, cell, ink, _ in cells:
        if cell.data.strip():
            image.paste(ink, (x, y), glyph(cell.data, cell.bold))
        if cell.underline:
            image.paste(ink, (x, y + BASELINE + 2, x + WIDTH, y + BASELINE + 3))
    return image
