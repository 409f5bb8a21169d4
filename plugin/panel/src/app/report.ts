// The answer of the event `home`, which four tabs share.

import type { Action } from "../ui/controls";
import type { Crop } from "../ui/tiles";
import type { Interval } from "./format";

export interface Stored {
  key: string;
  title: string;
  made: string;
}

export interface Cause {
  cause: string;
  words: string;
  count: number;
}

export interface Slice {
  rank: number;
  description: string;
  state: "lead" | "confirmed" | "refuted" | "fixed";
  /** Its verdict when a fix was last verified, if one was. */
  verified: string;
  /** Its conditions, by which a verification names it. */
  terms: unknown;
  size: number;
  misses: number;
  interval: Interval;
  expected_rate: number;
  /** The one that sets it apart. */
  cause: Cause | null;
  crops: Crop[];
  sentences: string[];
  doubts: string[];
  is_reviewable: boolean;
  /** Only of a slice that no column names. */
  discovered: { phrase: string; about: string } | null;
}

export interface Report {
  key: string;
  words: { noun: string; bad: string; good: string };
  /** As a form takes them. */
  who: { field: string | null; objects: string };
  /** What its sizes count: the noun, or in video the boxes. */
  counted: string;
  size: number;
  misses: number;
  interval: Interval;
  false_positives_an_image: number | null;
  confidence: number;
  iou: number;
  is_of_misses: boolean;
  causes: Cause[];
  verdict: string;
  tracks: string | null;
  slices: Slice[];
  columns: string[];
  breakdown: [string, { label: string; size: number; misses: number }[]][];
  method: string[];
  /** What the form needs to make it again. */
  again: object;
}

export interface Start {
  has: [string, string | null][];
  text: string;
  actions: Action[];
}

export interface Home {
  stamp: string;
  reports: Stored[];
  report: Report | null;
  start: Start | null;
}
