// Plugins for jQuery look for it on the window.

import $ from "jquery";

window.jQuery = $;
export default $;
