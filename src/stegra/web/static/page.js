// Input changes the state, and each change draws the whole page from it.

import { factsOf } from "./facts.js";
import { drawForms } from "./forms.js";
import { gaugeOf } from "./gauge.js";
import { listen } from "./inputs.js";
import { drawResults } from "./results.js";
import { drawWith, state } from "./state.js";

drawWith(() => {
  const facts = factsOf(state.form);
  const gauge = gaugeOf(state.form, facts);
  drawForms(state, facts, gauge);
  drawResults(state, gauge);
});
listen();
