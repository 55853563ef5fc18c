from belay_launcher import main

main()
