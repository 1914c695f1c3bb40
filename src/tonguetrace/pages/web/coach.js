$("title").textContent = DATA.name;
showFeedback($("feedback"), DATA.scene, DATA.feedback);
