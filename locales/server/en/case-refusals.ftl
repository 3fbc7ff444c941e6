error-just-deleted = Something that this refers to was deleted just now, so nothing was saved. Try again.
case-is-deleted = The case "{ $name }" ({ $id }) was deleted. Restore it, or leave it out.
case-overtaken = The case is no longer at revision { $revision }, so nothing was saved. Read it again, and repeat the edit on that.
case-lacks-revision = The case has no such revision.
case-lacks-step = The case has no such step.
case-in-flight = A runner is working on this case in { $job }, so the value is not secret yet. Wait for that to end, or cancel it.
case-no-plain-value = The step types or expects no plain text, so it has nothing to make secret.
must-be-step-number = must be a step's number, from 1 to { $most }
must-be-whole-text = is masked or cut short. Send it back unchanged, or write all of it, with {"{{"}secret:NAME{"}}"} for a secret
must-be-few-tags = must hold at most { $most } tags
must-be-tag = must be 1 to { $most } characters, with no comma, double quote or backslash
must-choose-cases-once = give exactly one of case_ids, tags and all
tag-is-unused = no case has the tag "{ $tag }"
cases-not-runnable = That is { $count } cases, and a run takes 1 to { $most }.
group-name-taken = A group named "{ $name }" is there already. Choose another name.
group-not-runnable = The group and its subgroups hold { $count } cases, and a run takes 1 to { $most }. Choose another group.

case-needs-a-step = must include one that is enabled
case-too-long = must be at most { $most }
case-unknown-name = uses { $name }, which nothing defines. Capture it in an earlier step, name an environment that has it, or write {"{{{{"} for a literal {"{{"}
case-field-takes-secret = this field takes a secret, and plain text would be stored unencrypted. Set a secret, and write {"{{secret:NAME}}"} as the value
case-secret-name-taken = is taken by another secret of this case
case-secret-name-tells = must not hold the value
case-secret-place-gone = one of them no longer holds the value. Check the list, and choose again
case-secret-save-first = The step has unsaved changes besides its value. Undo them, mark the value, and then make them again.
group-is-foreign = is not a group of this project
group-inside-itself = is the group itself, or lies inside it
group-too-deep = would nest groups more than { $most } deep
must-be-filled = must not be blank
must-be-page-address = must be a path, or an http or https URL
must-be-free-of-password = must not hold a password, which would be stored
must-be-key = must name a key, such as Enter
must-be-variable = must be a variable's name, without braces: letters, digits, _, - and .
must-be-pattern = is not a regular expression: { $error }
must-be-some-bytes = must be 1 to { $most } bytes long
case-is-foreign = is not a case of this project
case-is-repeated = is in the list already
environment-is-foreign = is not one of this project's. It has { $names }

run-ambiguous-name = Step { $step } of "{ $title }" uses { $name }, which could come from more than one set-up case, row or column. Give each value a name of its own.
run-unknown-name = Step { $step } of "{ $title }" uses { $name }, which nothing defines. Capture it in an earlier step, name an environment that has it, or write {"{{{{"} for a literal {"{{"}.
runner-none-online = No runner is online for this project, so nothing was started. Check that `cuecast runner` is running, or that Chrome is open with the CueCast extension enabled; that it is paired with this server's URL; and that its runner token is valid, belongs to this organisation and reaches this project, or that it is signed in and its side panel lets it take your jobs. Then try again.
runner-outdated = Nothing was started, because { $count ->
    [one] this runner is
   *[other] these runners are
} outdated: { $runners }. { runner-how-to-update }
runner-how-to-update = For a browser that is signed in to the console: { extension-advice-outdated } For a runner with a token: { runner-advice-outdated }
runner-must-update = { $kind ->
    [browser] { extension-is-outdated } It cannot record or replay until you download it again from the console. { extension-advice-outdated }
   *[token] This runner is outdated, and gets no jobs. { runner-advice-outdated }
}
runner-unable = { $who ->
    [default] The token's default runner
   *[named] That runner
} { $problem ->
    [unknown] is not registered in this organisation
    [elsewhere] is limited to other projects
    [closed] is set to take no jobs
    [private] takes only its owner's jobs
   *[offline] is offline
}, so nothing was started. Pass one of these as runner_id: { $able }
runner-only-by-name = The only runners online are browsers of this token's maker, which take its jobs only by name. Pass runner_id, or give the token a default runner: { $able }
runner-ambiguous = The job runs on a loopback address, which is a different app on each machine, and several runners could take it. Pass runner_id, or give the token a default runner: { $able }
