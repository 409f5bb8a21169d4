import { createContext } from "react";

export const DatasetName = createContext("");

/** Changes whenever the dataset has, so that what is shown is asked for again. */
export const Stamp = createContext("");

/** Sends an event that changes the grid. `name` says which control then counts as pressed. */
export interface Grid {
  shown: string | null;
  show(name: string, event: string, args: object): void;
}
export const GridControl = createContext<Grid>({ shown: null, show() {} });
