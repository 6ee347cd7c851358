import { yamlLanguage } from "@codemirror/lang-yaml";
import { highlightCode } from "@lezer/highlight";
import { Lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChild, VNode } from "preact";
import { colours } from "../editor/code-view";

function highlighted(yaml: string): ComponentChild[] {
  const parts: ComponentChild[] = [];
  const put = (text: string, classes: string): number => parts.push(<span class={classes}>{text}</span>);
  highlightCode(yaml, yamlLanguage.parser.parse(yaml), colours, put, () => parts.push("\n"));
  return parts;
}

function elements(tokens: Token[]): ComponentChild[] {
  return (tokens as MarkedToken[]).map(element);
}

function element(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case "heading":
      return <h3>{elements(token.tokens)}</h3>;
    case "paragraph":
      return <p>{elements(token.tokens)}</p>;
    case "list": {
      const items = token.items.map((item) => <li>{elements(item.tokens)}</li>);
      return token.ordered ? <ol>{items}</ol> : <ul>{items}</ul>;
    }
    case "code":
      return <pre>{token.lang === "yaml" ? highlighted(token.text) : token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{elements(token.tokens)}</strong>;
    case "em":
      return <em>{elements(token.tokens)}</em>;
    case "link":
      // A relative link leads to the manual, which is not served beside the page.
      if (!token.href.startsWith("https://")) return elements(token.tokens);
      return (
        <a href={token.href} target="_blank" rel="noreferrer">
          {elements(token.tokens)}
        </a>
      );
    case "text":
      return token.tokens ? elements(token.tokens) : token.text;
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

/** Builds elements from Markdown's tokens, so HTML in the text stays text. */
export function Markdown({ text }: { text: string }): VNode {
  return <div class="markdown">{elements(Lexer.lex(text))}</div>;
}
