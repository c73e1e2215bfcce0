# The layout of all C# in the repository. `UPDATE_GOLDEN=1 bt-c/tests/csharp/run LIBDIR` applies it.
Language: CSharp
BasedOnStyle: Microsoft
ColumnLimit: 120
NamespaceIndentation: All
PointerAlignment: Left
ReflowComments: false
AllowShortFunctionsOnASingleLine: None
