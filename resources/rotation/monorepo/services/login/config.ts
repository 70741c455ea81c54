export const signingKeyId: string = "";
