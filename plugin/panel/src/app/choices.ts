// What the user has chosen, kept in the browser for each dataset, so that it outlasts a tab and a reload.

import { useCallback, useContext, useMemo, useSyncExternalStore } from "react";
import { DatasetName } from "./context";

const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function storageKey(dataset: string, name: string): string {
  return `pearl-ops/1/${encodeURIComponent(dataset)}/${name}`;
}

export function setChoice(dataset: string, name: string, value: unknown) {
  localStorage.setItem(storageKey(dataset, name), JSON.stringify(value));
  stored.delete(storageKey(dataset, name));
  for (const listener of listeners) listener();
}

// Read once, so that a choice made in another window does not turn this one's page.
const stored = new Map<string, string | null>();

function read(key: string): string | null {
  if (!stored.has(key)) stored.set(key, localStorage.getItem(key));
  return stored.get(key) ?? null;
}

export function useChoice<T>(name: string, usual: T): [T, (value: T) => void] {
  const dataset = useContext(DatasetName);
  const text = useSyncExternalStore(subscribe, () => read(storageKey(dataset, name)));
  const chosen = useMemo(() => JSON.parse(text ?? "null") as T | null, [text]);
  const choose = useCallback((value: T) => setChoice(dataset, name, value), [dataset, name]);
  return [chosen ?? usual, choose];
}
