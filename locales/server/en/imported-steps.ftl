run-unsupported-step = Step { $step } of "{ $title }" is an imported `{ $command }`, which has no equivalent. Replace or delete that step in the console, and the case can run.
revision-imported = Imported from a file
case-blocked =
    { $count ->
        [one] This case cannot run until you replace or delete an imported step that has no equivalent:
       *[other] This case cannot run until you replace or delete { $count } imported steps that have no equivalent:
    }
step-unsupported-hint = CueCast runs no scripts and has no loops or conditions. Save another step in its place below, or delete it from its menu.
step-selectors-hint = These selectors came from the imported file, and must agree on one element. The first passing run replaces them with full locators.
step-must-move-hint = The imported file asserts that this step navigates. It fails if the tab stays where it is.
step-dialog-says = dialog says “{ $text }”
step-kind-title = Page has a title
