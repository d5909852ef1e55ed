import { onlyGet } from "@/lib/platform/problem";

// The JavaScript SDKs drop the last segment of an address that has no trailing slash, and so look for the card here.
export { GET } from "../../a2a/route";
export { onlyGet as DELETE, onlyGet as OPTIONS, onlyGet as PATCH, onlyGet as POST, onlyGet as PUT };
