// Pictures of crops. Those that are wanted at the same moment are asked for together, and each only once.

import { useContext, useEffect, useState } from "react";
import { DatasetName } from "../app/context";
import { ask, messageOf } from "../app/server";

/** Relative x, y, w and h. */
export type Box = [number, number, number, number];

export interface Crop {
  path: string;
  box: Box;
  /** A second box to draw, such as the detector's. */
  other_box?: Box | null;
}

export interface Tile {
  uri: string;
  /** The part of the image that it shows, in pixels. */
  window: Box;
  image_size: [number, number];
}

/** A tile, or the reason why there is none. */
export type Picture = Tile | string;

export const SMALL = 200;
export const LARGE = 640;
const BATCH = 16;
const KEPT = 600;

interface Wish {
  dataset: string;
  crop: Crop;
  side: number;
  resolve(picture: Picture): void;
}

interface Entry {
  promise: Promise<Picture>;
  picture?: Picture;
}

const entries = new Map<string, Entry>();
let wishes: Wish[] = [];
let isFetching = false;

function keyOf(dataset: string, crop: Crop, side: number): string {
  return JSON.stringify([dataset, crop.path, boundsOf(crop), side]);
}

/** Around both of its boxes. */
function boundsOf({ box, other_box: other }: Crop): Box {
  if (!other) return box;
  const x = Math.min(box[0], other[0]);
  const y = Math.min(box[1], other[1]);
  return [x, y, Math.max(box[0] + box[2], other[0] + other[2]) - x, Math.max(box[1] + box[3], other[1] + other[3]) - y];
}

async function fetchWishes() {
  isFetching = true;
  for (let first = wishes[0]; first; first = wishes[0]) {
    const { dataset, side } = first;
    const batch = wishes.filter((wish) => wish.dataset === dataset && wish.side === side).slice(0, BATCH);
    wishes = wishes.filter((wish) => !batch.includes(wish));
    const crops = batch.map(({ crop }) => ({ path: crop.path, box: boundsOf(crop) }));
    const pictures = await ask<Picture[]>(dataset, "tiles", { crops, side }).catch((error) =>
      batch.map(() => messageOf(error)),
    );
    for (const [position, wish] of batch.entries()) wish.resolve(pictures[position] ?? "");
  }
  isFetching = false;
}

export function loadTile(dataset: string, crop: Crop, side: number): Entry {
  const key = keyOf(dataset, crop, side);
  const known = entries.get(key);
  if (known) return known;

  const entry: Entry = { promise: new Promise((resolve) => wishes.push({ dataset, crop, side, resolve })) };
  entry.promise.then((picture) => {
    entry.picture = picture;
    if (typeof picture === "string") entries.delete(key); // the image may be there next time
  });
  entries.set(key, entry);
  for (const oldest of entries.keys()) {
    if (entries.size <= KEPT) break;
    entries.delete(oldest);
  }
  queueMicrotask(() => isFetching || fetchWishes());
  return entry;
}

/** Each is `undefined` while it loads. */
export function usePictures(crops: Crop[], side: number): (Picture | undefined)[] {
  const dataset = useContext(DatasetName);
  const keys = crops.map((crop) => keyOf(dataset, crop, side));
  const [arrived, setArrived] = useState(new Map<string, Picture>());
  // biome-ignore lint/correctness/useExhaustiveDependencies: the keys stand for the crops
  useEffect(() => {
    let isCurrent = true;
    const own = new Map<string, Picture>();
    for (const crop of crops) {
      loadTile(dataset, crop, side).promise.then((picture) => {
        own.set(keyOf(dataset, crop, side), picture);
        if (isCurrent) setArrived(new Map(own));
      });
    }
    return () => {
      isCurrent = false;
    };
  }, [keys.join()]);
  return keys.map((key) => arrived.get(key) ?? entries.get(key)?.picture);
}
