import { InvalidArgumentError } from 'commander';

export function wholeNumber(text: string): number {
  if (!/^\s*[1-9]\d{0,9}\s*$/.test(text))
    throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** A repeatable `name=value`. */
export function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [name.trim()]: value };
}

export function jsonValue(text: string): { value: unknown } {
  try {
    // Commander would take a bare null for no value.
    return { value: JSON.parse(text) };
  } catch {
    throw new InvalidArgumentError(`It must be JSON, quoted for the shell, such as '{"cartId": 8812}'.`);
  }
}
