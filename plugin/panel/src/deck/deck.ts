// Cards that are answered one at a time, faster than the server stores them.
//
// An answer goes into an outbox, which the browser keeps until the server has taken it. It names its card, so it can
// never land on another, however often it is sent.

import { storageKey } from "../app/choices";
import { ask, messageOf } from "../app/server";
import type { Crop } from "../ui/tiles";

const SEND_AFTER_MS = 800;
const UNDO_STEPS = 50;

export type Value = string | string[];

export interface Question {
  name: string;
  prompt: string;
  choices: string[];
  is_multiple: boolean;
}

export interface Card {
  id: string;
  crops: Crop[];
  questions: Question[];
  note?: string;
}

export interface Standing {
  done: number;
  goal: number;
  status: string;
  verdict: string | null;
  warnings: string[];
}

/** The event that takes a deck's changes and deals its cards. */
export interface Dealer {
  event: string;
  args: object;
}

interface Change {
  id: string;
  values: Record<string, Value>;
  is_undo: boolean;
}

/** What outlasts a reload. */
interface Kept {
  dealer: Dealer;
  outbox: Change[];
  history: { card: Card; values: Record<string, Value> }[];
  /** The answers so far on a card of several questions. */
  draft: { id: string; values: Record<string, Value> } | null;
}

export interface DeckState extends Kept {
  cards: Card[];
  standing?: Standing;
  problem?: string;
}

export class Deck {
  state: DeckState;
  private listeners = new Set<() => void>();
  private isSending = false;
  private timer?: number;

  constructor(
    private dataset: string,
    private key: string,
    dealer: Dealer,
  ) {
    const kept: Kept | null = JSON.parse(localStorage.getItem(key) ?? "null");
    this.state = { outbox: [], history: [], draft: null, ...kept, dealer, cards: [] };
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** What has been answered of the card on top. */
  get drafted(): Record<string, Value> {
    const { draft, cards } = this.state;
    return draft && draft.id === cards[0]?.id ? draft.values : {};
  }

  get question(): Question | undefined {
    return this.state.cards[0]?.questions.find(({ name }) => !Object.hasOwn(this.drafted, name));
  }

  /** Ignored unless `card` and `question` are the ones on show. */
  answer(card: Card, question: Question, value: Value) {
    const { cards, outbox, history } = this.state;
    if (card !== cards[0] || question !== this.question) return;
    const values = { ...this.drafted, [question.name]: value };
    if (Object.keys(values).length < card.questions.length) {
      this.update({ draft: { id: card.id, values } });
      return;
    }
    this.update({
      cards: cards.slice(1),
      draft: null,
      history: [...history, { card, values }].slice(-UNDO_STEPS),
      outbox: [...outbox, { id: card.id, values, is_undo: false }],
    });
    this.sendSoon();
  }

  undo() {
    const { cards, outbox, history } = this.state;
    const last = history.at(-1);
    if (Object.keys(this.drafted).length) {
      this.update({ draft: null });
    } else if (last) {
      this.update({
        cards: [last.card, ...cards.filter(({ id }) => id !== last.card.id)],
        history: history.slice(0, -1),
        outbox: [...outbox, { id: last.card.id, values: last.values, is_undo: true }],
      });
      this.sendSoon();
    }
  }

  /** Forget the cards that were dealt before, which may have been answered elsewhere since. */
  open() {
    this.update({ cards: [], standing: undefined });
    this.send();
  }

  async send() {
    if (this.isSending) return;
    this.isSending = true;
    const { dealer, outbox: sent } = this.state;
    try {
      const args = { ...dealer.args, reviewer: reviewer(), changes: sent };
      const { cards: dealt, ...standing } = await ask<Standing & { cards: Card[] }>(this.dataset, dealer.event, args);
      // New cards only go underneath, so the one on top never changes while someone looks at it.
      const outbox = this.state.outbox.slice(sent.length);
      const held = new Set([...this.state.cards, ...outbox].map(({ id }) => id));
      const room = Math.max(dealt.length - this.state.cards.length, 0);
      const cards = [...this.state.cards, ...dealt.filter(({ id }) => !held.has(id)).slice(0, room)];
      this.update({ cards, outbox, standing, problem: undefined });
      if (outbox.length) this.sendSoon();
    } catch (error) {
      this.update({ problem: messageOf(error) });
    }
    this.isSending = false;
  }

  private sendSoon() {
    this.timer ??= window.setTimeout(() => {
      this.timer = undefined;
      this.send();
    }, SEND_AFTER_MS);
  }

  private update(changes: Partial<DeckState>) {
    this.state = { ...this.state, ...changes };
    const { dealer, outbox, history, draft } = this.state;
    localStorage.setItem(this.key, JSON.stringify({ dealer, outbox, history, draft } satisfies Kept));
    for (const listener of this.listeners) listener();
  }
}

const decks = new Map<string, Deck>();

/** A deck outlives its page, so that it goes on saving. */
export function deckFor(dataset: string, dealer: Dealer): Deck {
  const key = storageKey(dataset, `deck/${JSON.stringify(dealer)}`);
  const deck = decks.get(key) ?? new Deck(dataset, key, dealer);
  decks.set(key, deck);
  return deck;
}

/** Send the answers that a reload cut off. */
export function sendUnsent(dataset: string) {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(storageKey(dataset, "deck/")))) {
    const { dealer, outbox }: Kept = JSON.parse(localStorage.getItem(key) ?? "");
    if (outbox.length) deckFor(dataset, dealer).send();
  }
}

/** Each browser is dealt cards of its own. */
function reviewer(): string {
  const key = storageKey("", "reviewer");
  const name = localStorage.getItem(key) ?? crypto.getRandomValues(new Uint32Array(3)).join("-");
  localStorage.setItem(key, name);
  return name;
}
