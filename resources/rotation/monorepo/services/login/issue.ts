import { sign } from "../../packages/tokens/token.ts";
import { signingKeyId } from "./config.ts";

export function issueToken(user: string): string {
  return sign(user, signingKeyId);
}
