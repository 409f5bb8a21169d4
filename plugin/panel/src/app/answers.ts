import { useContext, useEffect, useSyncExternalStore } from "react";
import { DatasetName, Stamp } from "./context";
import { ask, messageOf } from "./server";

const KEPT = 40;

/** While it loads, it has neither. */
export interface Answered<T> {
  answer?: T;
  problem?: string;
}

/** One event with its arguments. It keeps its last answer, and never has two requests under way. */
class Query {
  state: Answered<unknown> = {};
  private listeners = new Set<() => void>();
  private isAsking = false;
  private isOutdated = false;

  constructor(private request: () => Promise<unknown>) {}

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  get isWatched() {
    return this.listeners.size > 0;
  }

  async refresh() {
    this.isOutdated = true;
    if (this.isAsking) return;
    this.isAsking = true;
    while (this.isOutdated) {
      this.isOutdated = false;
      this.state = await this.request().then(
        (answer) => ({ answer }),
        (error) => ({ problem: messageOf(error) }),
      );
      for (const listener of this.listeners) listener();
    }
    this.isAsking = false;
  }
}

const queries = new Map<string, Query>();

function queryFor(dataset: string, event: string, args: object): Query {
  const key = JSON.stringify([dataset, event, args]);
  const query = queries.get(key) ?? new Query(() => ask(dataset, event, args));
  queries.delete(key); // so that the map is in the order of use
  queries.set(key, query);
  for (const [oldKey, old] of queries) {
    if (queries.size > KEPT && !old.isWatched) queries.delete(oldKey);
  }
  return query;
}

/** Something to show until the first request is answered. */
export function presume(dataset: string, event: string, args: object, answer: unknown) {
  const query = queryFor(dataset, event, args);
  if (!query.isWatched && query.state.answer === undefined) query.state = { answer };
}

/** An event's answer. It is asked for again when the dataset changes, and when `round` does. */
export function useAnswer<T>(event: string, args: object = {}, round: unknown = null): Answered<T> {
  const query = queryFor(useContext(DatasetName), event, args);
  const stamp = useContext(Stamp);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the stamp and the round only say when to ask again
  useEffect(() => void query.refresh(), [query, stamp, round]);
  return useSyncExternalStore(query.subscribe, () => query.state) as Answered<T>;
}
