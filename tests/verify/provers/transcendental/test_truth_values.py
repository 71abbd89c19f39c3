from checking import proves


def test_a_truth_value_among_the_variables_is_split_into_cases():
    assert proves("x*log(x) >= x - 1", "b or x > 2", "x > 0", b="bool", x="real", only=("calculus",))
    assert not proves("x*log(x) > x - 1", "b or x > 2", "x > 0", b="bool", x="real")
