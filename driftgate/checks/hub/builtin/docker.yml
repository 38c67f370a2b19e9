- id: docker.cache.registry
  title: Image layers must be cached in a registry tag named buildcache-<branch>
  letter:
    all:
      - any:
          - step:
              uses: &build '/^docker/(?:build-push|bake)-action@/'
              with.cache-to: &tag '/type=registry.{0,300}buildcache-/'
          - step: {any: [{uses: *build, with.set: *tag}, {run: *tag}]}
        else: no build writes its cache to such a tag
      - not:
          step: {any: [{with.cache-to: &gha /type=gha/}, {with.cache-from: *gha}, {run: *gha}]}
  intent:
    step: {any: [{with.cache-to: &registry /type=registry/}, {uses: *build, with.set: *registry}, {run: *registry}]}
  remedy: set cache-from and cache-to to type=registry,ref=IMAGE:buildcache-BRANCH

- id: docker.hub.readme
  title: Docker/README.md must be published as the Docker Hub overview
  when: {file: "[Dd]ocker/README.md"}
  letter:
    any:
      - step: {uses: /dockerhub-description@/, with.readme-filepath: '/[Dd]ocker/README\.md/'}
      - job: {uses: /docker-readme/}
    else: no workflow publishes it
  intent:
    step: {any: [{uses: /dockerhub-description@|pushrm|container-description/}, {run: /pushrm/}]}
  remedy: publish it from the release workflow, with the hub's task or peter-evans/dockerhub-description

- id: docker.always.repush
  title: Every publish must push the image, even where the release already exists
  letter:
    all:
      - step: &push
          any:
            - {uses: *build, with.push: /^(?!false$)./}
            - {run: '/docker (?:image )?push|buildx build.{0,2000}--push/'}
        else: no step pushes an image
      - {step: *push, every: {if: {not: /exist/}}}
      - {job: {step: *push}, every: {if: {not: /exist/}}}
  remedy: push the image whether or not the release exists, so that it picks up a newer base image
