# Completion of coding-agent for PowerShell: coding-agent completion powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName coding-agent, coding-agent.exe -ScriptBlock {
    param($word, $command, $cursor)
    $before = @($command.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
    $words = @($before | Select-Object -Skip 1)
    & $before[0] __complete @words ":$word" 2>$null | ForEach-Object {
        [System.Management.Automation.CompletionResult]::new($_, $_, 'ParameterValue', $_)
    }
}
