"""Small .docx files, in the XML that Word itself writes."""

import io
import zipfile
from xml.sax.saxutils import escape

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:m="{OFFICE}/math" xmlns:r="{OFFICE}/relationships" xmlns:v="urn:schemas-microsoft-com:vml"'
)
FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
ITALIC, BOLD, STRUCK = "<w:i/>", "<w:b/>", "<w:strike/>"
SUB, SUPER = '<w:vertAlign w:val="subscript"/>', '<w:vertAlign w:val="superscript"/>'
OLD_EQUATION = '<w:r><w:object><v:shape><v:imagedata r:id="picture"/></v:shape></w:object></w:r>'
FOOTNOTE = '<w:r><w:footnoteReference w:id="2"/></w:r>'
BREAK = "<m:r><w:br/></m:r>"
NUMBERED, BULLETED = 1, 2


def run(text, *formats):
    return f'<w:r><w:rPr>{"".join(formats)}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*parts):
    return f"<w:p>{''.join(part if part.startswith('<') else run(part) for part in parts)}</w:p>"


def item(kind, *parts):
    return paragraph(
        f'<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="{kind}"/></w:numPr></w:pPr>', *parts
    )


def table(*rows):
    grid = '<w:gridCol w:w="2000"/>' * len(rows[0])
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    body = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    return f"<w:tbl><w:tblPr/><w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"


def text_box(*blocks):
    content = f"<w:txbxContent>{''.join(blocks)}</w:txbxContent>"
    return f"<w:r><w:pict><v:shape><v:textbox>{content}</v:textbox></v:shape></w:pict></w:r>"


def omml(tag, *parts):
    """Parts that are not XML become runs of mathematics."""
    runs = (part if part.startswith("<") else f"<m:r>{FONT}<m:t>{escape(part)}</m:t></m:r>" for part in parts)
    return f"<m:{tag}>{''.join(runs)}</m:{tag}>"


def inline(*parts):
    return omml("oMath", *parts)


def display(*parts):
    return paragraph(omml("oMathPara", inline(*parts)))


def raised(base, exponent):
    return omml("sSup", omml("e", base), omml("sup", exponent))


def lowered(base, index):
    return omml("sSub", omml("e", base), omml("sub", index))


def hat(base):
    return omml("acc", omml("e", base))


def fenced(*parts, by=("(", ")")):
    return omml(
        "d", f'<m:dPr><m:begChr m:val="{by[0]}"/><m:endChr m:val="{by[1]}"/></m:dPr>', omml("e", *parts)
    )


def equation_array(*rows):
    return omml("eqArr", *(omml("e", *row) for row in rows))


def matrix(*rows):
    return omml("m", *(omml("mr", *(omml("e", cell) for cell in row)) for row in rows))


def docx(*blocks, footnote=""):
    lists = "".join(
        f'<w:abstractNum w:abstractNumId="{kind}"><w:lvl w:ilvl="0"><w:start w:val="1"/>'
        f'<w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl></w:abstractNum>'
        f'<w:num w:numId="{kind}"><w:abstractNumId w:val="{kind}"/></w:num>'
        for kind, style, text in ((NUMBERED, "decimal", "%1."), (BULLETED, "bullet", "•"))
    )
    note = f'<w:footnote w:id="2">{footnote}</w:footnote>'
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/></Types>',
        "_rels/.rels": _relationship("main", "officeDocument", "word/document.xml"),
        "word/_rels/document.xml.rels": _relationship("picture", "image", "media/image1.wmf"),
        "word/media/image1.wmf": "a picture",
        "word/document.xml": f"<w:document {SPACES}><w:body>{''.join(blocks)}</w:body></w:document>",
        "word/numbering.xml": f"<w:numbering {SPACES}>{lists}</w:numbering>",
        "word/footnotes.xml": f"<w:footnotes {SPACES}>{note}</w:footnotes>",
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def _relationship(name, kind, target):
    return (
        f'<Relationships xmlns="{PACKAGE}/relationships">'
        f'<Relationship Id="{name}" Type="{OFFICE}/relationships/{kind}" Target="{target}"/></Relationships>'
    )
