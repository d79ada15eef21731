import { expect, test } from "vitest";
import { total } from "../src/stock";

test("total", () => {
  expect(total([2, 3])).toBe(5);
});
