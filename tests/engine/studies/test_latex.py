import re

from hypothesis import given
from hypothesis import strategies as st

from engine.studies.latex import escaped, latex_table


def test_commands_and_signs_print_as_themselves():
    assert escaped("\\input{x} 5% a_b\n\n[1] --") == r"\textbackslash{}input\{x\} 5\% a\_b {[}1{]} -{}-"


@given(st.text("\\{}&%$#_^~\n\r\0 ab[*"))
def test_no_text_changes_the_shape_of_a_table(text):
    def shape(words):
        table = latex_table(words, [words, "b"], [[words, words]])
        return re.sub(r"\\text\w+\{\}|\\[{}&%$#_]|\{[\[*]\}|[ab ]", "", table)

    assert shape(text) == shape("")
