- id: stack-scan
  name: stack-scan
  description: Report the unstable code that a commit introduces. It needs an installed stack-scan and a compile_commands.json.
  entry: sh -c 'exec stack-scan --diff "${PRE_COMMIT_FROM_REF:-HEAD}" "$@"' stack-scan
  language: system
  types_or: [c, c++]
  pass_filenames: false
