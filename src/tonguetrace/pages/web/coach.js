import { data } from "./data.js";
import { byId } from "./dom.js";
import { showFeedback } from "./feedback.js";

byId("title").textContent = data.name;
showFeedback(byId("feedback"), data.scene, data.feedback);
