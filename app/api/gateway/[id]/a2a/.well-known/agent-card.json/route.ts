import { onlyGet } from "@/lib/platform/problem";

export { GET } from "../../route";
export { onlyGet as DELETE, onlyGet as OPTIONS, onlyGet as PATCH, onlyGet as POST, onlyGet as PUT };
