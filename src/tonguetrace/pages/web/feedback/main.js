// The coach's saved page.

import { data } from "../data.js";
import { byId } from "../dom.js";
import { Feedback } from "./feedback.js";

new Feedback(byId("feedback"), data.scene, data.feedback);
