import type { ReactNode } from "react";
import type { Node } from "@/lib/model/a2ui/nodes";
import { ButtonView } from "./button-view";
import { ChoicePicker } from "./choice-picker";
import { ModalView, Stack, TabsView } from "./containers";
import { IconView, Media, Placeholder, TextView } from "./display";
import { CheckBox, DateTimeInput, Slider, TextField } from "./inputs";

export function NodeView({ node }: { node: Node }): ReactNode {
  switch (node.type) {
    case "placeholder":
      return <Placeholder reason={node.reason} />;
    case "text":
      return <TextView node={node} />;
    case "media":
      return <Media node={node} />;
    case "icon":
      return <IconView node={node} />;
    case "divider":
      return node.vertical ? (
        <div role="separator" aria-orientation="vertical" className="h-full min-h-4 border-s" />
      ) : (
        <hr />
      );
    case "stack":
      return <Stack node={node} show={show} />;
    case "card":
      return (
        <div role="group" aria-label={node.spoken.label || undefined} className="rounded-lg border p-3">
          {show(node.child)}
        </div>
      );
    case "tabs":
      return <TabsView node={node} show={show} />;
    case "modal":
      return <ModalView node={node} show={show} />;
    case "button":
      return <ButtonView node={node} />;
    case "textField":
      return <TextField node={node} />;
    case "checkBox":
      return <CheckBox node={node} />;
    case "choicePicker":
      return <ChoicePicker node={node} />;
    case "slider":
      return <Slider node={node} />;
    case "dateTime":
      return <DateTimeInput node={node} />;
  }
}

function show(node: Node): ReactNode {
  return <NodeView key={node.key} node={node} />;
}
