import { verify } from "../../packages/tokens/token.ts";
import { trustedKeyId } from "./config.ts";

export function authenticate(token: string): string {
  return verify(token, trustedKeyId);
}
