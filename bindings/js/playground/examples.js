/** @type {Record<string, {reply: string, schema: string}>} */
export const EXAMPLES = {
  "Broken JSON": {
    reply: `Sure! Here is the ticket you asked for:

\`\`\`json
{
  title: 'Export fails on large files',
  "Priority": "High",  // set by support
  "quote": "It says "out of memory" and quits",
  "users": "12"
  "tags": ["export", "memory",],
  "solved": False
}
\`\`\`

Let me know if you need anything else.`,
    schema: `{"type": "object", "required": ["title", "priority"],
 "properties": {
   "title":    {"type": "string"},
   "priority": {"enum": ["low", "medium", "high"]},
   "quote":    {"type": "string"},
   "users":    {"type": "integer"},
   "tags":     {"type": "array", "items": {"type": "string"}},
   "solved":   {"type": "boolean"}}}`,
  },
  YAML: {
    reply: `Here are the release notes.

\`\`\`yaml
version: 1.10
summary: Fix: exports no longer time out
changes:
  - Closes #482
  - *Much* faster start
\`\`\``,
    schema: `{"type": "object", "required": ["version", "changes"],
 "properties": {
   "version": {"type": "string"},
   "summary": {"type": "string"},
   "changes": {"type": "array", "items": {"type": "string"}}}}`,
  },
  Reasoning: {
    reply: `<think>
They want the area. Perhaps {"formula": "2 pi r"}? No, that is the length.
</think>

As shown in [2], the answer is:

{"formula": "\\frac{\\tau}{2} \\times r^2", "id": 18446744073709551617}`,
    schema: "",
  },
  "Cut off": {
    reply: `{"steps": [
  {"step": 1, "text": "Rinse the rice until the water runs clear."},
  {"step": 2, "text": "Soak it for half an hour."},
  {"step": 3, "text": "Bring it to the bo`,
    schema: "",
  },
};
