"""The keyboard on several layouts, focus, and fingers."""

import pytest
from playwright.sync_api import expect

from tests.review.harness import decided

SHIFT = 8  # as the browser's protocol numbers it


def strike(tab, key, code, modifiers=0):
    """A key as a layout reports it: the character that it types, and its position."""
    session = tab.page.context.new_cdp_session(tab.page)
    event = {"key": key, "code": code, "modifiers": modifiers}
    session.send("Input.dispatchKeyEvent", {"type": "keyDown", "text": key, **event})
    session.send("Input.dispatchKeyEvent", {"type": "keyUp", **event})
    tab.settled()


def verdicts_of(tab, project, *strokes):
    """What these keys decide on a place that is still undecided."""
    before = len(decided(project))
    tab.click("#queue li:not([aria-current]) button.linked")
    for stroke in strokes:
        strike(tab, *stroke)
    return [verdict for _, verdict, _ in decided(project)[before:]]


def test_a_finnish_layout(tab, project):
    assert verdicts_of(tab, project, ("!", "Digit1", SHIFT)) == ["reject"]
    assert verdicts_of(tab, project, ("/", "Digit7", SHIFT)) == []
    expect(tab("#search")).to_be_focused()
    assert verdicts_of(tab, project, ("?", "Minus", SHIFT)) == []
    expect(tab("#keys")).to_be_visible()


def test_a_french_layout(tab, project):
    assert verdicts_of(tab, project, ("1", "Digit1", SHIFT)) == ["accept"]
    assert verdicts_of(tab, project, ("&", "Digit1")) == ["accept"]
    assert verdicts_of(tab, project, ("r", "KeyR"), ("1", "Digit1", SHIFT)) == ["reject"]
    assert verdicts_of(tab, project, ("q", "KeyA")) == []
    assert verdicts_of(tab, project, ("a", "KeyQ")) == ["accept"]
    assert verdicts_of(tab, project, ("/", "Period", SHIFT)) == []
    expect(tab("#search")).to_be_focused()


def test_caps_lock_and_another_script(tab, project):
    assert verdicts_of(tab, project, ("N", "KeyN")) == ["absent"]
    assert verdicts_of(tab, project, ("т", "KeyN")) == ["absent"]
    following = tab("#queue [aria-current] + li .name").inner_text()
    strike(tab, "J", "KeyJ")
    tab.is_at(following)


def test_a_focused_filter_keeps_its_value_and_the_panel_is_a_few_tabs_on(tab, project):
    tab("#show").focus()
    tab.press("n")
    expect(tab("#show")).to_have_value("")
    assert len(decided(project)) == 1
    tab.press(*["Tab"] * 6)
    expect(tab("aside :focus")).to_have_count(1)


def test_a_number_out_of_sight_is_shown_before_it_is_accepted(review, store, project):
    tab = review(store, viewport={"width": 1400, "height": 480})
    tab.choose("Myllykylä", "Korpisalo")
    expect(tab("[data-number='3'] .rank")).not_to_be_in_viewport()
    tab.press("3")
    assert decided(project) == []
    expect(tab("[data-number='3'] .rank")).to_be_in_viewport()
    third = project.explain("Myllykylä", "Korpisalo").candidates["id"][2]
    tab.press("3")
    assert decided(project) == [("Myllykylä", "accept", third)]


@pytest.mark.parametrize("size", [(820, 1180), (1180, 820)])
def test_a_tablet_has_targets_for_a_finger(review, store, project, size):
    tab = review(
        store,
        viewport=dict(zip(("width", "height"), size, strict=True)),
        has_touch=True,
        is_mobile=True,
    )
    small = tab(":is(button, input, select, summary):visible").evaluate_all(
        "all => all.filter(e => Math.min(e.offsetWidth, e.offsetHeight) < 44).map(e => e.outerHTML)"
    )
    assert small == []
    assert tab.page.evaluate("document.documentElement.scrollWidth") == size[0]
    tab("#absent").tap()
    tab.says("#toast", "Saved")
