- id: csharp.editorconfig.ruleblock
  title: .editorconfig must hold the C# and ReSharper style rules
  letter:
    all:
      - &csharp-section {file: .editorconfig, contains: '^\[\*\.(?:cs|\{(?:\w+,)*cs(?:,\w+)*\})\]', else: it has no C# section}
      - {file: .editorconfig, contains: '^resharper_\w+', else: it has no ReSharper rule}
  intent: *csharp-section
  remedy: copy the [*.cs] section from the hub's .editorconfig

- id: csharp.analyzers.zerowarnings
  title: Warnings must fail the build, with no blanket exception
  letter:
    all:
      - &warnings-fail
        any:
          - {file: "**/*.{props,csproj}", has: {Project.PropertyGroup.TreatWarningsAsErrors: true}}
          - step: {run: '/(?i)warnaserror|TreatWarningsAsErrors=true/'}
      - not: {file: "**/*.{props,csproj}", has: {Project.PropertyGroup.TreatWarningsAsErrors: false}}
      - not: {file: "**/*.{props,csproj}", has: {Project.PropertyGroup.RunAnalyzers: false}}
      - not: {file: .editorconfig, contains: '^dotnet_analyzer_diagnostic\.severity *= *(?:none|silent|suggestion)'}
  intent: *warnings-fail
  remedy: set TreatWarningsAsErrors in Directory.Build.props, and relax rules one at a time, by id

- id: csharp.centralconfig.props
  title: Build settings and package versions must be set once, at the root
  letter:
    all:
      - {file: Directory.Build.props, has: {Project.PropertyGroup.TreatWarningsAsErrors: "*"}}
      - {file: Directory.Packages.props, has: {Project.PropertyGroup.ManagePackageVersionsCentrally: true}}
      - file: "**/*.csproj"
        every:
          Project.ItemGroup.PackageReference.@Version: {not: "*"}
          Project.ItemGroup.PackageReference.Version: {not: "*"}
          Project.PropertyGroup.TreatWarningsAsErrors: {not: true}
  intent:
    any:
      - {file: "**/Directory.*.props", has: {Project.PropertyGroup.ManagePackageVersionsCentrally: true}}
      - {file: "**/Directory.{Build,Packages}.props"}
  remedy: keep shared properties in Directory.Build.props, and ManagePackageVersionsCentrally and versions in Directory.Packages.props

- id: csharp.coverage.codecov
  title: Tests must send coverage to Codecov without depending on it
  when:
    file: "**/*.csproj"
    contains: '(?i)"(?:Microsoft\.NET\.Test\.Sdk|xunit|nunit|mstest|tunit)|<IsTestProject>true'
  letter:
    all:
      - step: {run: '/dotnet test.{0,500}XPlat Code Coverage/'}
      - step: {uses: /^codecov\/codecov-action@/, with.fail_ci_if_error: {not: true}}
  intent:
    step: {any: [{uses: /codecov/}, {run: /codecov/}]}
  remedy: 'run dotnet test --collect:"XPlat Code Coverage", then codecov/codecov-action with fail_ci_if_error: false'

- id: nuget.publish.oidc
  title: NuGet must be published to with a short-lived OIDC key
  letter:
    all:
      - &nuget-login {step: {uses: '/(?i)^NuGet/login@/'}, else: no step uses NuGet/login}
      - not: {file: ".github/{workflows,actions}/**", contains: '(?i)secrets\.NUGET\w{0,20}(?:KEY|TOKEN)'}
  intent: *nuget-login
  remedy: get the key from NuGet/login, and delete the stored one

- id: nuget.publish.skipduplicate
  title: The NuGet push must skip duplicates itself, and not test for them first
  letter:
    all:
      - step: &nuget-push {run: /nuget push/}
      - step: *nuget-push
        every: {run: /--skip-duplicate|-SkipDuplicate/, if: {not: /exist/}}
  intent:
    step: {run: /nuget push/, any: [{run: /--skip-duplicate|-SkipDuplicate/}, {if: /exist/}]}
  remedy: pass --skip-duplicate to dotnet nuget push, and drop any test for an existing version

- id: dotnet-publish.smoke.subset
  title: A smoke run must publish for some of the release's runtimes, and not all
  partial: true # files show that a smoke run is told apart, but the two lists are worked out at run time
  letter:
    job: {step: {run: /dotnet publish/}, any: [{"**": '/(?i)smoke/'}, {step: {"**": '/(?i)smoke/'}}]}
  remedy: choose a shorter list of runtimes when the run is a smoke run

- id: dotnet-publish.release.asset
  title: Only a full run may upload the build, as release-asset-<branch>-dotnet-publish
  letter:
    step:
      with.name: /^release-asset/
      uses: &upload /^actions\/upload-artifact@/
      any:
        - {with.name: &asset '/^release-asset-.+-dotnet-publish$/', if: /smoke/}
        - {with.name: *asset, job: {if: /smoke/}}
  intent:
    step: {uses: *upload}
  remedy: name the artifact release-asset-<branch>-dotnet-publish, and skip its upload in a smoke run
