# The context is the folder that `make operator` fills.
FROM scratch
COPY fairlead-operator /
USER 65532
ENTRYPOINT ["/fairlead-operator"]
