from hypothesis import strategies

from lemmata.verify.search.hypothesis_runner import smallest_failure


def drawn(strategy, seed=0):
    examples = []
    assert smallest_failure(strategy, examples.append, 60, seed=seed) == []
    return examples


def test_draws_depend_on_the_seed_alone():
    wide = strategies.integers(0, 10**6)
    assert drawn(wide) == drawn(wide) != drawn(wide, seed=1)


def test_every_kind_of_choice_stays_within_its_limits():
    parts = (
        strategies.integers(min_value=10**12),
        strategies.integers(max_value=-3),
        strategies.floats(0, 1, exclude_min=True),
        strategies.text("ab", min_size=1, max_size=3),
        strategies.binary(max_size=2),
    )
    examples = drawn(strategies.tuples(*parts))
    assert len(set(examples)) == 60
    for large, negative, share, word, data in examples:
        assert large >= 10**12 and negative <= -3 and 0 < share <= 1
        assert 1 <= len(word) <= 3 and set(word) <= set("ab") and len(data) <= 2


def test_a_failure_is_shrunk():
    lists = strategies.lists(strategies.integers(0, 1000))
    assert smallest_failure(lists, lambda numbers: any(n > 500 for n in numbers), 100) == [[501]]
