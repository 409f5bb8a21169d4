import { usePromptOperatorInput } from "@fiftyone/operators";
import { Button, type ButtonProps, MenuItem, TextField, ToggleButton, ToggleButtonGroup } from "@mui/material";
import { type ReactNode, useEffect, useState } from "react";
import { when } from "../app/format";
import type { Stored } from "../app/report";
import { PLUGIN } from "../app/server";

export interface Action {
  operator: string;
  label: string;
  params?: object;
}

interface Choosing<T> {
  label: string;
  value: T;
  options: readonly (readonly [T, ReactNode])[];
  onChange(value: NoInfer<T>): void;
}

/** Opens an operator's form. */
export function Run({ operator, label, params = {}, ...look }: Action & Pick<ButtonProps, "variant" | "color">) {
  const prompt = usePromptOperatorInput();
  return (
    <Button size="small" variant="outlined" {...look} onClick={() => prompt(`${PLUGIN}/${operator}`, params)}>
      {label}
    </Button>
  );
}

export function Select<T extends string | number>({ label, value, options, onChange }: Choosing<T>) {
  return (
    <TextField
      select
      className="po-field"
      size="small"
      color="secondary"
      label={label}
      value={value}
      onChange={(event) => onChange(event.target.value as T)}
    >
      {options.map(([option, text]) => (
        <MenuItem key={option} value={option}>
          {text}
        </MenuItem>
      ))}
    </TextField>
  );
}

export function named(names: string[]): [string, string][] {
  return names.map((name) => [name, name]);
}

export function dated(results: Stored[]): [string, ReactNode][] {
  return results.map(({ key, title, made }) => [
    key,
    <span key={key}>
      {title} <span className="po-quiet">· {when(made)}</span>
    </span>,
  ]);
}

export function Switch<T extends string>({ label, value, options, onChange }: Choosing<T>) {
  return (
    <ToggleButtonGroup className="po-switch" exclusive size="small" aria-label={label} value={value}>
      {options.map(([option, text]) => (
        <ToggleButton key={option} value={option} onClick={() => onChange(option)}>
          {text}
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  );
}

interface Typing {
  label: string;
  value: string;
  onChange(value: string): void;
  placeholder?: string;
  isNumber?: boolean;
}

/** Takes effect on Enter, or when it is left. */
export function Text({ label, value, onChange, placeholder, isNumber }: Typing) {
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped(value), [value]);
  const isWrong = Boolean(isNumber) && Number.isNaN(Number(typed));
  const commit = () => typed === value || isWrong || onChange(typed.trim());
  return (
    <TextField
      className={isNumber ? "po-field po-narrow" : "po-field"}
      size="small"
      color="secondary"
      label={label}
      placeholder={placeholder}
      value={typed}
      error={isWrong}
      helperText={isWrong && "Type a number."}
      InputLabelProps={{ shrink: true }}
      onChange={(event) => setTyped(event.target.value)}
      onBlur={commit}
      onKeyDown={(event) => event.key === "Enter" && commit()}
    />
  );
}
