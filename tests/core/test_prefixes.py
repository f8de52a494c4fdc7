from hypothesis import given
from hypothesis import strategies as st

from hmmstudio.core.prefixes import shared_length


@given(st.lists(st.text("ab猫", max_size=4), min_size=1, max_size=4))
def test_the_shared_length_is_that_of_the_longest_shared_start(texts):
    starts = [texts[0][:size] for size in range(len(texts[0]) + 1)]
    shared = [start for start in starts if all(text.startswith(start) for text in texts)]
    assert shared_length(*texts) == len(shared[-1])
