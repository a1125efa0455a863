from derive.errors import Unreadable


def test_the_underline_stands_below_the_culprit_after_a_combining_hat():
    text = "β̂ = Q"
    message = str(Unreadable("unknown").at(text, range(text.index("Q"), len(text))))
    assert message.splitlines()[-1] == "  " + " " * len("b = ") + "^"
