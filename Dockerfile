FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The image holds what the package does, with its dependencies at the locked versions.
RUN npm pack --loglevel=warn && tar -xzf taskbay-*.tgz && cp package-lock.json package/
# The optional ones are Next.js's compiler and its image resizer, which a built console does not use.
RUN npm ci --prefix package --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
COPY --from=build /src/package /opt/taskbay
RUN ln -s /opt/taskbay/bin/taskbay.mjs /usr/local/bin/taskbay && install -d -o 1000 -g 1000 /data
USER 1000:1000
WORKDIR /data
ENV A2A_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:3000/api/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
# With no shell in between, SIGTERM reaches Taskbay.
ENTRYPOINT ["taskbay"]
CMD ["start", "--host", "0.0.0.0", "--port", "3000"]
