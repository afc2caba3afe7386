"""What may interrupt the prose of a Markdown page, in any dialect. Each group is one kind of mark."""

import re

from proofcheck.notes.documents.pieces import DISPLAYS

MARGIN = r"^[ \t>]*"
_IN_PARAGRAPH = r"(?!\n[ \t>]*\n)"
MARK = re.compile(
    rf"""(?:^|(?=[\n<%$\\`~{{:@\]^!]))(?:
       (?P<div>{MARGIN}(?P<colons>:{{3,}})[ \t]*(?P<info>[^\n]*))
      |(?P<include>\{{\{{[<\#][ ]*include[ ]++(?P<shortcode>[^\n>{{}}]++)>?\}}\}}
                  |\{{%-?[ ]*include(?:_relative|-markdown)?[ ]+(?P<liquid>[^\s%]++)[^\n%]*%\}}
                  |{MARGIN}-+8<-+[ ]+(?P<snippet>[^\n]+)|!\[\[(?P<embedded>[^][\n\#|^]+)\]\])
      |(?P<tagged>\{{%-?[ ]*(?P<tag>math|m|katex|latex|equation)\b[^\n%]*%\}}|\{{\$\$\}}
                 |\{{\{{<[ ]*(?P<shorttag>katex|math|mathjax)\b[^\n<>]*>\}}\}}(?!\s*(?:\$|\\[(\[]|\\begin))
                 |<script[^<>]*type=["']math/tex[^<>]*>)
      |(?P<comment><!--|%%|^%[ ]*(?=proofcheck:)|\{{::comment\}}|\{{%-?[ ]*comment[ ]*-?%\}})
      |(?P<remark>^%[ ][^\n]*|^\[[^]\n^]+\]:[ ][^\n$]*$|^\[(?://|comment)\]:[^\n]*)
      |(?P<verbatim><(?P<element>code|pre|script|style|kbd|tt|textarea|del|s)\b[^<>]*>
                   |\{{(?:%-?|\{{<)[ ]*(?:highlight|codeblock)\b)
      |(?P<label>{MARGIN}(?:\*\*|__|\*|_|<b>|<strong>)(?P<word>[^\W\d_]{{4,12}})[^\n*_$<]{{0,80}}
                (?:\*\*|__|\*|_|</b>|</strong>)[.:]?)
      |(?P<item>{MARGIN}\(?[a-h]\)[ \t]|{MARGIN}\|)
      |(?P<blank>\n(?:[ \t>]*+\n)++)
      |(?P<role>\{{math\}}`(?P<in_role>[^`\n]+)`|\$`(?P<in_ticks>[^`\n]+)`\$|:math:`(?P<in_rest>[^`\n]+)`)
      |(?P<anchor>\{{\#(?P<in_braces>[\w:.-]++)[^{{}}\n]*\}}
                 |:(?:eqlabel|label|name):[ `]*(?P<option>[\w:.-]+)`?
                 |^\((?P<target>[\w:.-]+)\)=$|(?<=\s)\^(?P<block>[a-zA-Z0-9-]+)$
                 |\\label\{{(?P<in_tex>[^{{}}\n]+)\}})
      |(?P<reference>(?:\{{(?:eq|ref|numref|prf:ref)\}}|:(?:eq|eqref|ref|numref):)`(?:[^`<\n]*<)?
                     (?P<by_role>[^`>\n]+)>?`
                    |\\(?:eq|c|C|auto)?ref\{{(?P<by_tex>[^{{}}\n]+)\}}|\\@ref\((?P<by_bookdown>[^()\n]+)\)
                    |(?<!\w)@(?P<by_quarto>(?i:eq|thm|lem|cor|prp|cnj|def|exm|exr|sec)[-:][\w:.-]*\w)
                    |\]\(\#(?P<by_link>[\w:.-]+)\))
      |(?P<code>(?P<ticks>`++)(?:{_IN_PARAGRAPH}.){{1,1000}}?(?<!`)(?P=ticks)(?!`)|`+|~~[^\n]{{1,500}}?~~|\\[$`]
               |\]\([^()\s]*\)|\{{%[^\n$%]*%\}}|\{{\{{<[^\n$<>]*>\}}\}}|{MARGIN}:[\w-]+:(?:[ ][^\n$]*)?$)
      |(?P<display>\$\$|\\\\?\[|\\begin\{{(?P<name>(?:{"|".join(DISPLAYS)})\*?)\}})
      |(?P<environment>\\(?P<side>begin|end)\{{(?P<environment_name>\w+)\*?\}})
      |(?P<inline>\$(?=\S)(?P<tight>(?:{_IN_PARAGRAPH}(?:[^$\\`]|\\.)){{1,2000}}+)(?<!\s)\$(?!\d)
                 |\$(?P<loose>[ ]?(?=[^$\n]*[\\=^_<>])[^$\n`]{{1,500}})\$(?!\d)
                 |\\\\?\((?P<round>(?:{_IN_PARAGRAPH}(?!\\\\?\().){{1,2000}}?)\\\\?\))
      |(?P<definition>\\(?:(?:re)?newcommand|providecommand|def|let|DeclareMathOperator|DeclarePairedDelimiter)
                      (?![a-zA-Z])))""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def innermost(match: re.Match[str]) -> tuple[str, tuple[int, int]]:
    """The text and place of the group that took part inside the mark's own."""
    name = next(name for name, text in match.groupdict().items() if text and name != match.lastgroup)
    return match[name], match.span(name)
