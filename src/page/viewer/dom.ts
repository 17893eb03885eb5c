// Captured text reaches the page only through these, as text nodes and plain attributes.
import { printable } from '../../core/text.js';

export type Child = Node | string | false | null | undefined | readonly Child[];

export const nodesOf = (child: Child): (Node | string)[] =>
  !child
    ? []
    : typeof child === 'string'
      ? [printable(child)]
      : child instanceof Node
        ? [child]
        : child.flatMap(nodesOf);

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...nodesOf(children));
  return made;
}

export function withAttributes<T extends Element>(target: T, attributes: Record<string, string | number>): T {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, printable(String(value)));
  return target;
}

/** Sets CSS variables. The content security policy allows that, though it forbids a `style` attribute. */
export function withVariables<T extends ElementCSSInlineStyle>(
  target: T,
  variables: Record<string, string | number | undefined>,
): T {
  for (const [name, value] of Object.entries(variables))
    if (value !== undefined) target.style.setProperty(`--${name}`, String(value));
  return target;
}

/** Gives it a protocol's or a player's colour, or grey. */
export const withHue = <T extends ElementCSSInlineStyle>(target: T, hue: number | undefined): T =>
  withVariables(target, { hue: hue ?? 250, chroma: hue === undefined ? 0.02 : 0.13 });

export const link = (href: string, className: string, ...children: Child[]): HTMLAnchorElement =>
  withAttributes(element('a', className, children), { href });
