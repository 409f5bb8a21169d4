"""A queue of crops, without their tags. The reviewer answers for each, and goes on to the next page."""

import warnings
from typing import Any
from uuid import uuid4

import fiftyone.operators as foo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core.errors import PearlOpsError, PearlOpsWarning
from pearl_ops.report.assurance import describe_review
from pearl_ops.report.page import data_uri
from pearl_ops.slices.review import ReviewResult
from pearl_ops.vision.encoder import load_crops
from pearl_ops.workflows.signoff.review import Item, Review
from pearl_ops.workflows.signoff.review_answers import CANNOT_TELL, NONE_OF_THESE, UNSURE
from pearl_ops.workflows.signoff.review_queue import is_reviewable

from ..layout import reopen_panel
from ..text import markdown
from ..wording import in_panel
from . import widgets

EMPTY = """#### Nothing to review

A review corrects a weak slice's rate for the errors of its tags. Tag the people, then find weak slices."""
HINT = f"Answer for each person, with “{CANNOT_TELL}” where you cannot. Those that you leave open come again."
CARD_PX = 132
CROP_PX = 170
CARDS = {"display": "grid", "gridTemplateColumns": f"repeat(auto-fill, {CARD_PX}px)", "gap": "12px"}


def open_review(ctx: Any, key: str, rank: int) -> None:
    ctx.store("pearl_ops_review").set("opened", [key, rank])
    list(reopen_panel(ctx, "review"))


class ReviewPanel(foo.Panel):
    @property
    def config(self) -> foo.PanelConfig:
        return foo.PanelConfig(name="review", label="Review", icon="rule", surfaces="grid")

    def on_load(self, ctx: Any) -> None:
        state = ctx.panel.state
        keys = po.list_reports(ctx.dataset)
        state.reviewer = uuid4().hex  # each open panel is dealt its own pages
        key, rank = ctx.store("pearl_ops_review").get("opened") or (None, None)
        state.report = key if key in keys else next(reversed(keys), None)
        ranks = list(_slices(ctx))
        state.rank = str(rank) if key in keys and str(rank) in ranks else next(iter(ranks), None)
        self.on_slice(ctx)

    def on_change_dataset(self, ctx: Any) -> None:
        self.on_load(ctx)

    def on_slice(self, ctx: Any) -> None:
        state = ctx.panel.state
        state.review = None
        state.problem = None
        if state.rank:
            try:
                review = po.review(ctx.dataset, int(state.rank), key=state.report)
            except PearlOpsError as error:
                state.problem = in_panel(str(error))
                return
            ctx.store("pearl_ops_review").set("opened", [state.report, state.rank])
            _turn_page(ctx, review, review.result())

    def on_next(self, ctx: Any) -> None:
        review = _review(ctx)
        answers = {}
        for item_id in ctx.panel.state.ids:
            card = (ctx.panel.state.cards or {}).get(f"card_{item_id}") or {}
            if all(card.get(asked.name) for asked in review.asked):
                answers[item_id] = {asked.name: card[asked.name] for asked in review.asked}
        if not answers:
            ctx.ops.notify("Nothing was saved: nobody on this page has all their answers yet.", "warning")
            return
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", PearlOpsWarning)
                result = review.answer(answers, reviewer=ctx.panel.state.reviewer)
        except PearlOpsError as error:
            ctx.ops.notify(in_panel(str(error)), "error")
            return
        for warning in caught:
            if warning.category is PearlOpsWarning:
                ctx.ops.notify(str(warning.message), "warning")
        _turn_page(ctx, review, result)

    def render(self, ctx: Any) -> types.Property:
        panel = types.Object()
        state = ctx.panel.state
        if not state.rank or not (slices := _slices(ctx)):
            return widgets.empty(panel, EMPTY, {"find_weaknesses": "Find weak slices"}, self.on_load)
        widgets.dropdown(panel, "rank", "Slice", slices, self.on_slice)
        if not state.review:
            return widgets.empty(panel, markdown(state.problem), {"find_weaknesses": "Find weak slices"}, self.on_load)
        panel.md(f"**{markdown(state.status)}**", name="progress")
        if state.ids:
            panel.md(HINT, name="hint")
            review = _review(ctx)
            cards = types.Object()
            for item in review.queue:
                if item.id in state.ids:
                    _card(cards, review, item)
            panel.define_property("cards", cards, view=types.GridView(componentsProps={"grid": {"sx": CARDS}}))
            panel.btn("next", label="Save, and next page", variant="contained", on_click=self.on_next)
        return widgets.finish(panel)


def _slices(ctx: Any) -> dict[str, str]:
    if ctx.panel.state.report not in po.list_reports(ctx.dataset):
        return {}
    report = po.load_report(ctx.dataset, ctx.panel.state.report)
    return {str(rank): item.description for rank, item in enumerate(report.slices, 1) if is_reviewable(report, item)}


def _review(ctx: Any) -> Review:
    return Review.load(po.load_report(ctx.dataset, ctx.panel.state.report), ctx.dataset, ctx.panel.state.review)


def _turn_page(ctx: Any, review: Review, result: ReviewResult) -> None:
    state = ctx.panel.state
    page = review.page(reviewer=state.reviewer)
    state.review = review.key
    state.ids = [item.id for item in page]
    state.status = describe_review(result, review.report.words)
    state.cards = {f"card_{item.id}": {name: _shown(value) for name, value in item.given.items()} for item in page}


def _shown(answer: str | list[str]) -> str | list[str]:
    if isinstance(answer, list):
        return [str(_shown(value)) for value in answer] or [NONE_OF_THESE]
    return CANNOT_TELL if answer == UNSURE else answer


def _card(cards: types.Object, review: Review, item: Item) -> None:
    size = {"container": {"sx": {"width": f"{CARD_PX}px"}}}
    card = types.Object()
    for position, crop in enumerate(load_crops(review.sources(item))):
        if isinstance(crop, str):
            card.md(markdown(crop), name=f"_crop{position}")
        else:
            view = types.ImageView(
                width=f"{CARD_PX}px",
                height=f"{CROP_PX}px",
                componentsProps={"image": {"style": {"objectFit": "contain"}}},
            )
            card.str(f"_crop{position}", default=data_uri(crop, (2 * CARD_PX, 2 * CROP_PX)), view=view)
    for asked in review.asked:
        values = asked.choices
        choices = [types.Choice(value, label=value) for value in values]
        view = types.DropdownView(choices=choices, multiple=asked.multi_label, label=asked.name.replace("_", " "))
        card.define_property(
            asked.name, types.List(types.String()) if asked.multi_label else types.Enum(values), view=view
        )
    cards.define_property(f"card_{item.id}", card, view=types.GridView(gap=0.5, componentsProps=size))
