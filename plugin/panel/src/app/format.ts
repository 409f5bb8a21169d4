export type Interval = [number, number];

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

/** With a decimal where a whole percent would say none or all. */
export function percent(share: number): string {
  const isExtreme = (share > 0 && share < 0.01) || (share > 0.99 && share < 1);
  return `${(100 * share).toFixed(isExtreme ? 1 : 0)}%`;
}

export function range([low, high]: Interval): string {
  const digits = high - low < 0.02 ? 1 : 0;
  return `${(100 * low).toFixed(digits)}–${(100 * high).toFixed(digits)}%`;
}

export function points(difference: number): string {
  return `${difference < 0 ? "−" : "+"}${Math.abs(100 * difference).toFixed(1)}`;
}

export function short(value: number): string {
  return String(Number(value.toPrecision(3)));
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function when(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** As a position in a chart that is as wide as its parent. */
export function along(share: number): string {
  return `${100 * Math.min(Math.max(share, 0), 1)}%`;
}
