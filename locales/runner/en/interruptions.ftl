# Optional steps, and a project's interruptions.

skipped-absent = The step is optional, and { $target } was not there once the page was at rest.
skipped-other-page = The step is optional, and the tab was at { $url }, not on the page where it was recorded.
found-leading-step-skipped = step { $step }, which led there, was skipped, and the tab is at { $url }
agent-optional-skipped = Step { $step } was recorded without being carried out, so nothing has shown that its target is right. { $reason }

interruption-dismissed = "{ $text }" was in the way, so { $element } was clicked.
log-interruption-left = The interruption "{ $text }" was not dismissed: { $reason }
interruption-ambiguous = several elements fit what it says to click
interruption-too-many = this case has been interrupted { $most } times already
interruption-shows-error = it shows an error
interruption-is-meant = this step, or a check right after it, is about it
failed-interruption = Dismissing the interruption "{ $text }" went wrong. { $failure }
failed-interruption-moved = The click led to another page or tab, at { $url }.
