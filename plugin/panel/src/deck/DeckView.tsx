import { Alert, Button, LinearProgress, Skeleton } from "@mui/material";
import { type KeyboardEvent, useContext, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { DatasetName } from "../app/context";
import { capitalized, count } from "../app/format";
import { CropView } from "../ui/Crops";
import { Sentences, State } from "../ui/notices";
import { LARGE, loadTile, usePictures } from "../ui/tiles";
import { type Card, type Dealer, type Deck, deckFor, type Question } from "./deck";

const LOADED_AHEAD = 16;
const KEYS = "123456789abcdefghijklmnopqrstuvwxyz";
/** These keep their keys from one question to the next, and stand alone where several values can hold. */
const FIXED_KEYS = new Map([
  ["can't tell", "0"],
  ["not applicable", "-"],
  ["none of these", "="],
]);

export function DeckView({ dealer }: { dealer: Dealer }) {
  const dataset = useContext(DatasetName);
  const deck = deckFor(dataset, dealer);
  const { cards, standing, problem, outbox } = useSyncExternalStore(deck.subscribe, () => deck.state);
  useEffect(() => deck.open(), [deck]);
  useEffect(() => {
    for (const crop of cards.slice(0, LOADED_AHEAD).flatMap((card) => card.crops)) loadTile(dataset, crop, LARGE);
  }, [dataset, cards]);

  const retry = (
    <Button size="small" color="inherit" onClick={() => deck.send()}>
      Try again
    </Button>
  );
  const failure = problem && (
    <Alert severity="error" action={retry}>
      {problem} {outbox.length > 0 && "Your answers are kept in this browser until they can be saved."}
    </Alert>
  );
  if (!standing) return failure || <Skeleton variant="rounded" height={380} animation={false} aria-busy />;

  const done = outbox.reduce((sum, change) => sum + (change.is_undo ? -1 : 1), standing.done);
  const goal = Math.max(standing.goal, done);
  return (
    <>
      {failure}
      {standing.warnings.map((warning) => (
        <Alert key={warning} severity="warning">
          {warning}
        </Alert>
      ))}
      <Table deck={deck} />
      <section className="po-card" aria-label="Progress">
        <div className="po-row">
          <b className="po-grow">
            {count(done)} answered{goal > done && <span className="po-quiet"> of {count(goal)}</span>}
          </b>
          <output className="po-quiet">{outbox.length ? "Saving…" : "All saved"}</output>
          {standing.verdict && <State is={standing.verdict} />}
        </div>
        <LinearProgress variant="determinate" value={goal ? (100 * done) / goal : 0} aria-label="Answered" />
        <Sentences of={[standing.status]} />
      </section>
    </>
  );
}

function keysOf(question: Question): Map<string, string | undefined> {
  const values = question.choices.filter((choice) => !FIXED_KEYS.has(choice));
  return new Map(question.choices.map((choice) => [choice, FIXED_KEYS.get(choice) ?? KEYS[values.indexOf(choice)]]));
}

/** The card on top, and its answers. */
function Table({ deck }: { deck: Deck }) {
  const { cards, history, outbox } = deck.state;
  const card: Card | undefined = cards[0];
  const { question, drafted } = deck;
  const pictures = usePictures(card?.crops ?? [], LARGE);
  const isInSight = pictures.every((picture) => picture !== undefined);
  const [ticks, setTicks] = useState<{ of?: Question; values: string[] }>({ values: [] });
  const ticked = ticks.of === question ? ticks.values : [];
  const table = useRef<HTMLDivElement>(null);
  useEffect(() => {
    table.current?.focus({ preventScroll: true });
    table.current?.scrollIntoView({ block: "nearest" }); // or the keys would answer for a crop out of sight
  }, []);

  function give(value: string | string[]) {
    if (!card || !question || !isInSight) return;
    deck.answer(card, question, value);
    setTicks({ values: [] });
  }

  function choose(choice: string) {
    if (!question?.is_multiple) give(choice);
    else if (FIXED_KEYS.has(choice)) give([choice]);
    else if (ticked.includes(choice)) setTicks({ of: question, values: ticked.filter((value) => value !== choice) });
    else setTicks({ of: question, values: [...ticked, choice] });
  }

  const keys = question ? keysOf(question) : new Map<string, string>();
  function onKeyDown(event: KeyboardEvent) {
    const key = event.key.toLowerCase();
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    const choice = [...keys].find(([, own]) => own === key)?.[0];
    let respond: () => void;
    if (key === "backspace" || (key === "z" && isModified)) respond = () => deck.undo();
    else if (choice !== undefined && !isModified) respond = () => choose(choice);
    else if (key === "enter" && ticked.length && event.target === table.current) respond = () => give(ticked);
    else return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) respond(); // a key that is held down would answer for people unseen
  }

  /** The second click of a double one would answer for the next person. */
  const onClick = (respond: () => void) => (event: React.MouseEvent) => {
    if (event.detail < 2) respond();
    table.current?.focus({ preventScroll: true });
  };

  const last = history.at(-1);
  return (
    <div
      ref={table}
      className="po-card po-table"
      role="application"
      aria-label="Answer by key"
      aria-busy={!isInSight}
      data-card={card?.id}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      {card && question ? (
        <>
          <div className="po-stage">
            {card.crops.map((crop, position) => (
              <CropView key={`${crop.path} ${crop.box}`} crop={crop} picture={pictures[position]} />
            ))}
          </div>
          <div className="po-answers">
            <h2 aria-live="polite">{capitalized(question.prompt)}</h2>
            <Sentences of={[card.note, ...pictures].filter((text) => typeof text === "string")} />
            {card.questions.length > 1 && (
              <p className="po-quiet">
                Question {Object.keys(drafted).length + 1} of {card.questions.length}
              </p>
            )}
            <div className="po-choices">
              {[...keys].map(([choice, key]) => (
                <button
                  key={choice}
                  type="button"
                  className="po-choice"
                  aria-pressed={question.is_multiple ? ticked.includes(choice) : undefined}
                  onClick={onClick(() => choose(choice))}
                >
                  {key && <kbd>{key}</kbd>} {choice}
                </button>
              ))}
              {question.is_multiple && (
                <button
                  type="button"
                  className="po-choice"
                  disabled={!ticked.length}
                  onClick={onClick(() => give(ticked))}
                >
                  <kbd>↵</kbd> that is all
                </button>
              )}
            </div>
          </div>
        </>
      ) : (
        <h2 className="po-finished">{outbox.length ? "Waiting for the next ones…" : "Nobody is left to look at."}</h2>
      )}
      <div className="po-row po-undo">
        <button
          type="button"
          className="po-choice"
          disabled={!last && !Object.keys(drafted).length}
          onClick={onClick(() => deck.undo())}
        >
          <kbd>⌫</kbd> Undo
        </button>
        <span className="po-quiet po-grow">
          {last && `Last answer: ${Object.values(last.values).flat().join(", ")}`}
        </span>
        <span className="po-unfocused">Click here, or tab here, to answer by key.</span>
      </div>
    </div>
  );
}
