# Servers that wait for a match. First store the secret that they share with the matchmaker:
#   kubectl create secret generic tickwire --from-literal=ticket-secret="$TICKWIRE_TICKET_SECRET"
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tickwire
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      health:
        initialDelaySeconds: 15
        periodSeconds: 5
        failureThreshold: 3
      lists:
        players:
          capacity: 1000
      template:
        spec:
          containers:
            - name: game
              image: my-game # built from deploy/Dockerfile
              args: ["--agones"]
              env:
                - name: TICKWIRE_TICKET_SECRET
                  valueFrom:
                    secretKeyRef:
                      name: tickwire
                      key: ticket-secret
              # No CPU limit: throttling would stall ticks.
              resources:
                requests:
                  cpu: 250m
                  memory: 128Mi
                limits:
                  memory: 1Gi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: ["ALL"]
